// Starts the worker when the source runs unbuilt, as in tests. The package has a bundle of this name.
require('tsx/cjs');
require('./worker');
