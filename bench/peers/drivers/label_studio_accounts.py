"""Make Label Studio's database with COUNT accounts in one organization, and write their API tokens to FILE."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import django
from django.apps import apps
from django.core.management import call_command


def main(count: int, file: Path) -> None:
    package = find_spec("label_studio")
    assert package and package.origin, "Label Studio is not installed"
    sys.path.insert(0, str(Path(package.origin).parent))  # It imports its own parts by their short names.
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    django.setup()
    call_command("migrate", verbosity=0)
    accounts = apps.get_model("users.User").objects
    users = [accounts.create_user(email=f"coder{n}@example.org", password=None) for n in range(count)]
    organization = apps.get_model("organizations.Organization").create_organization(
        created_by=users[0], title="study", legacy_api_tokens_enabled=True
    )
    for user in users[1:]:
        organization.add_user(user)
    accounts.update(active_organization=organization)
    file.write_text(json.dumps([user.auth_token.key for user in users]))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
