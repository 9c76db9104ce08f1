suites += {'folder': 'sim', 'tests': ['occupancy', 'settings']}
