import grimp


def test_the_networks_import_nothing_of_how_they_are_fitted():
    graph = grimp.build_graph("gradepanel_training", cache_dir=None)
    networks, fitting = "gradepanel_training.networks", "gradepanel_training.fitting"
    assert graph.chain_exists(fitting, networks, as_packages=True)
    assert not graph.chain_exists(networks, fitting, as_packages=True)
