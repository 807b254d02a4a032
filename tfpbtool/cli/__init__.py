"""The command line: options in, one edit flow, one report layer and one error handler."""
