suites += {'folder': 'util', 'tests': ['file', 'names', 'number', 'yaml']}
