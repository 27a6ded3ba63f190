"""A model's map of raters, with the caller on it. Nobody sees another reader's place."""

from gradepanel.colleagues.placement import place, why_no_placement
from gradepanel.colleagues.rater_map import map_raters
from gradepanel_service.colleagues.schemas import RaterMap
from gradepanel_service.colleagues.support_set import support_set
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.models.serving import bundle_for_slides, on_offer
from gradepanel_service.models.versions import require_model
from gradepanel_service.problems import Problem


def rater_map(service: Service, caller: Account, model: str) -> RaterMap:
    require_model(service.catalog, model)
    bundle = bundle_for_slides(service.database, service.catalog, model)
    if why_not := why_no_placement(bundle):
        raise Problem(409, "no_rater_map", why_not)
    plane, support = map_raters(bundle), support_set(service, caller, bundle)
    return RaterMap(
        available=support.why_not is None,
        why_not=support.why_not,
        reads_used=len(support.reads),
        reads_pending=support.pending,
        model=bundle.identity,
        x_axis=plane.axes[0],
        y_axis=plane.axes[1],
        raters=sorted(plane.raters, key=lambda rater: rater.x),
        you=None if support.why_not else plane.locate(place(bundle, support.reads)),
    )


def why_no_map_by_model(service: Service) -> dict[str, str | None]:
    """For each model that takes slides. None if it has a map."""
    usable, _ = on_offer(service.database, service.catalog)
    return {bundle.name: why_no_placement(bundle) for bundle in usable if bundle.manifest.recipe}
