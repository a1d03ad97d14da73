from gbs_dist.cli.main import main

main()
