from tympan.board.__main__ import main

main()
