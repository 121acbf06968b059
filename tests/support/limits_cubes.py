"""A cube, and someone for each grant on it."""

from django.contrib.auth.models import Group, User
from guardian.shortcuts import assign_perm

from limits.models import Cube, CubeRight, Measure
from tracker.common.actor import Actor

LEVELS = ("Desk", "Book")
MEASURES = {"Exposure": {"column": "Amount"}}


def make_cube(server="Risk", name="Positions", levels=LEVELS, measures=MEASURES, **fields):
    cube = Cube.objects.create(server=server, name=name, levels="\n".join(levels), **fields)
    Measure.objects.bulk_create(Measure(cube=cube, name=each, **more) for each, more in measures.items())
    return cube


class Risk:
    """`cube` is Risk/Positions. The outsider holds every grant, but on `other`. Each user has a group of their name."""

    def __init__(self):
        self.cube, self.other = make_cube(), make_cube(name="Other")
        rights = {
            "viewer": [CubeRight.VIEW],
            "manager": [CubeRight.WORK],
            "approver": [CubeRight.APPROVE],
            "head": [CubeRight.WORK, CubeRight.APPROVE],
            "loader": [CubeRight.LOAD],
            "outsider": list(CubeRight),
            "nobody": [],
            "root": [],
        }
        for name, held in rights.items():
            user = User.objects.create(username=name, is_superuser=name == "root", is_staff=name == "root")
            group = Group.objects.create(name=name)
            user.groups.add(group)
            for right in held:
                assign_perm(right.value, group, self.other if name == "outsider" else self.cube)
            setattr(self, name, Actor.of(user))

    def user(self, name):
        return User.objects.get(username=name)
