from functools import wraps
from typing import Any

from csp.decorators import csp_update
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from unfold.sites import UnfoldAdminSite

from tracker.common import exactjson


def _with_plain_query(view: Any) -> Any:
    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        for _, values in request.GET.lists():
            exactjson.check_text("".join(values), "The address")
        return view(request, *args, **kwargs)

    return checked


class Site(UnfoldAdminSite):
    index_title = "Administration"
    index_template = "admin/start.html"

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """The theme's Alpine.js evaluates its attributes, and the theme writes its colours and widths inline."""
        loosened = csp_update({"script-src": ["'unsafe-eval'"], "style-src": ["'unsafe-inline'"]})
        return loosened(super().admin_view(_with_plain_query(view), cacheable))

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """The product has one sign-in page."""
        if self.has_permission(request):
            return redirect("admin:index")
        if request.user.is_authenticated:
            raise PermissionDenied("Only an administrator may open these pages.")
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def logout(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        # 307 repeats the POST.
        return redirect("logout", preserve_request=True)

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect("change-password")


site = Site()
site.disable_action("delete_selected")
