suites += {'folder': 'sim', 'tests': ['occupancy', 'settings', 'standstill']}
