from django.urls import path

from tracker.views.dialogs import attaching, bulk, creating, linking, moving, payload

routes = [
    path("bulk/ask/<slug:action>/", bulk.ask, name="bulk-ask"),
    path("bulk/start/<slug:action>/", bulk.start, name="bulk-start"),
    path("items/new/", creating.create, name="create"),
    path("items/attach/", attaching.attach, name="attach"),
    path("items/<int:id>/edit/", payload.edit, name="edit"),
    path("items/<int:id>/link/", linking.link, name="link"),
    path("items/<int:id>/move/", moving.move, name="move"),
    path("items/<int:id>/progress/", linking.progress, name="progress"),
]
