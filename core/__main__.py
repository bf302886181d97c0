from scenewright.cli import main

main(prog_name="scenewright")
