from zsda_tune.cli import main

main()
