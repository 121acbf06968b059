"""A cube, and someone for each grant on it."""

from django.contrib.auth.models import Group, User
from guardian.shortcuts import assign_perm

from limits.actions.loads import load_facts
from limits.cubes.facts import reading
from limits.models import Cube, CubeRight, Measure
from tracker.common.actor import Actor
from tracker.common.schedules import today

LEVELS = ("Desk", "Book")
MEASURES = {"Exposure": {"column": "Amount"}}


def make_cube(server="Risk", name="Positions", levels=LEVELS, measures=MEASURES, **fields):
    cube = Cube.objects.create(server=server, name=name, levels="\n".join(levels), **fields)
    Measure.objects.bulk_create(Measure(cube=cube, name=each, **more) for each, more in measures.items())
    return cube


def load(cube, text, day=None, **options):
    """Load CSV text as the system, for today unless told otherwise, and without asking for confirmation."""
    data = text.encode() if isinstance(text, str) else text
    as_of = day or (None if cube.date_column else today())
    return load_facts(Actor.system("test"), cube, data, as_of=as_of, **{"confirm": True} | options)


def totals(cube, day=None, level="Desk", measure="Exposure"):
    """The sum for each member, by default on the latest date."""
    with reading(cube) as facts:
        facts.select([day or facts.latest])
        columns = f"min({facts.spelling(level)}), sum({facts.value(measure)})"
        return dict(facts.duck.execute(f"SELECT {columns} FROM facts GROUP BY {facts.key(level)}").fetchall())


class Risk:
    """`cube` is Risk/Positions. The outsider holds every grant, but on `other`. Each user has a group of their name."""

    def __init__(self):
        self.cube, self.other = make_cube(), make_cube(name="Other")
        self.secrets = {}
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
