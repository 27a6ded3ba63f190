from gradepanel_cli.options import DeviceOption


def worker(device: DeviceOption = "auto") -> None:
    """Run one more worker for the service's queue."""
    from gradepanel_service import launch
    from gradepanel_service.infra.settings import load_settings

    launch.work(load_settings(device))
