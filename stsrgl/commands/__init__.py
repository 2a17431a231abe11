"""One module per subcommand of `stsrgl`."""
