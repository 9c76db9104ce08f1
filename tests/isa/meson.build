suites += {'folder': 'isa', 'tests': ['kir', 'passes', 'source', 'writer']}
