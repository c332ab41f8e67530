from mevid.cli import main

main()
