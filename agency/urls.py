from django.urls import include, path

urlpatterns = [
    path("", include("agency.api")),
    path("", include("agency.pages")),
]
