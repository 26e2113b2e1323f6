"""The code behind ./run-tests. It uses the standard library alone, so that it runs on a bare GPU machine."""
