from config.management.commands._role import RoleCommand


class Command(RoleCommand):
    role = "worker"
