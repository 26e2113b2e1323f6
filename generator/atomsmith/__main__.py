from atomsmith.cli import main

main(prog_name="atomsmith")
