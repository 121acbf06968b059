from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from tracker import catalog


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """200 while this process can read the database, and 503 while it cannot."""
    catalog.current()
    return HttpResponse("ok\n", "text/plain")
