from hemicycle.cli.main import main

main()
