"""Files as people write and save them: the right result, or a message that names the place."""

import pytest
from django.contrib.auth.models import Group

from tests.support.cast import SYSTEM
from tracker.common.errors import Invalid
from tracker.configfile import apply_files

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
QUEUES = "trackers:\n  - name: T\n    queues:\n      - name: Open\n"


@pytest.fixture
def apply(db, tmp_path):
    def run(content):
        path = tmp_path / "desk.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return apply_files(SYSTEM, [path])

    return run


@pytest.mark.parametrize(
    ("content", "groups"),
    [
        ("groups: [no, on, 007, 1.10, 1:30, 2026-01-01]", {"no", "on", "007", "1.10", "1:30", "2026-01-01"}),
        ("groups:\r\n  - Zürich\r\n".encode("utf-8-sig"), {"Zürich"}),
        ("groups: [Zürich]".encode("utf-16"), {"Zürich"}),
        ("groups: [Zürich]".encode("cp1252"), {"Zürich"}),
        ('groups: ["Zu\\u0308rich "]', {"Zürich"}),
        ('{\n\t"groups": ["\\ud83d\\ude00"]\n}', {"😀"}),
        ("groups:\n  - |-\n    \trisk", {"risk"}),
        ("groups: [a]\n---\n---\ngroups: [b]\n", {"a", "b"}),
        ("groups: &all [a, b]\nusers: [&u {username: u, groups: *all}, {<<: *u, username: v}]", {"a", "b"}),
        ("", set()),
        ("# Nothing yet.\ngroups:\nusers:\n", set()),
        ("trackers: [{name: System, locking: false, case: no}]", set()),
    ],
)
def test_a_file_means_what_was_written(apply, content, groups):
    apply(content)
    assert {group.name for group in Group.objects.all()} == groups
    assert apply(content) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("trackers:\n  - name: T\n    reisues: true", "line 3: Unknown key 'reisues'.* nearest .* 'reissues'"),
        (QUEUES + "        colour: '#fff'", "line 5: Unknown key 'colour'.* 'color'"),
        ("links: []", "line 1: Unknown key 'links'.* 'link_types'"),
        ("users: [{username: a, password: b}]", "line 1: Unknown key 'password'"),
        ("groups: [a]\ngroups: [b]", "line 2: Duplicate key 'groups', first on line 1"),
        (QUEUES + "      - name: Open", "line 5: Duplicate queue 'Open', first on line 4"),
        ("groups:\n\t- a", "line 2: This line holds a tab"),
        (QUEUES + "        status:\xa0New\n        ttl: 1h", "line 5: This line holds a no-break space"),
        (QUEUES + "        color: #c62828", 'line 5: # starts a comment. Write "#c62828"'),
        (QUEUES + "        ttl: 4", "line 5: ttl cannot be '4'. Write a time with its unit"),
        (QUEUES + "        groups:", "line 5: groups must be a list of names"),
        (QUEUES + "        state: first", "line 5: state must be one of none, initial, final"),
        ("trackers: [{name: T, active: maybe}]", "line 1: active must be true or false"),
        ("trackers: [{display_name: T}]", "line 1: This tracker needs a name"),
        ("users: [{username: two words}]", "line 1: User 'two words', username: Enter a valid username"),
        ('groups: ["a\\0"]', "line 1: .* NUL"),
        ('groups: ["\\ud800"]', "line 1: .* lone surrogate"),
        ("groups: [a", "line 1: This is not valid YAML"),
        ("- a", "line 1: The file must be a mapping"),
        ("groups: !!python/object/apply:list []", "line 1: YAML tags are not supported"),
        (ALIAS_BOMB, "aliases written out"),
        ("groups: &a [*a]", "aliases written out"),
        ("[" * 5000, "nested too deep"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "is not text"),
    ],
    ids=lambda value: ascii(value)[-40:],
)
def test_a_fault_is_named_with_its_place(apply, content, message):
    with pytest.raises(Invalid, match=rf"desk\.yaml.*{message}"):
        apply(content)


def test_a_missing_file_is_named(db, tmp_path):
    with pytest.raises(Invalid, match=r"Cannot read .*absent\.yaml: No such file"):
        apply_files(SYSTEM, [tmp_path / "absent.yaml"])
