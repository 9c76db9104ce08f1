suites += {'folder': 'util', 'tests': ['file', 'names']}
