from tfpbtool.cli.main import main

main()
