"""The web application: the table of routers."""

from importlib.metadata import version

from fastapi import FastAPI

from gradepanel_service.analyses import routes as analyses
from gradepanel_service.context import Service
from gradepanel_service.evidence import routes as evidence
from gradepanel_service.models import routes as models
from gradepanel_service.monitoring import routes as monitoring
from gradepanel_service.monitoring.requests import ObserveRequests, RequestMetrics
from gradepanel_service.problems import answer_errors_with_problems


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="gradepanel",
        version=version("gradepanel"),
        summary="What a whole panel of pathologists would say about a slide, and which slides need people",
        description="For research and local validation. Not a certified medical device.",
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own documentation pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.state.request_metrics = RequestMetrics()
    app.add_middleware(ObserveRequests, metrics=app.state.request_metrics)
    answer_errors_with_problems(app)
    for feature in (analyses, evidence, models, monitoring):
        app.include_router(feature.router)
    return app
