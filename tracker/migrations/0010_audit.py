from django.db import migrations

from tracker.common.triggers import on_record, recorded

FUNCTIONS = r"""
-- What people call a row. One that went a moment ago, in the same cascade, is still in the history.
CREATE FUNCTION tracker_name_of(home regclass, key name, wanted bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    stored jsonb;
    whole text;
BEGIN
    EXECUTE format('SELECT to_jsonb(t) FROM %s t WHERE %I = $1', home, key) INTO stored USING wanted;
    IF stored IS NULL THEN
        SELECT before INTO stored FROM tracker_configurationedit
        WHERE "table" = home::text AND row_id = wanted ORDER BY id DESC LIMIT 1;
        whole := stored->>'tracker_id';
    ELSIF stored ? 'tracker_id' THEN
        whole := tracker_name_of('tracker_tracker', 'audience_ptr_id', (stored->>'tracker_id')::bigint);
    END IF;
    RETURN concat_ws(
        ' / ', whole, stored->>'server', coalesce(stored->>'username', stored->>'code', stored->>'name', '#' || wanted)
    );
END $$;

-- A row as the history keeps it. Of a hidden address, only the server is kept.
CREATE FUNCTION tracker_as_recorded(home regclass, given jsonb, hidden text[], earlier jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    link record;
    secret text;
BEGIN
    FOR link IN
        SELECT own.attname::text AS own, c.confrelid, other.attname AS other FROM pg_constraint c
        JOIN pg_attribute own ON (own.attrelid, own.attnum) = (c.conrelid, c.conkey[1])
        JOIN pg_attribute other ON (other.attrelid, other.attnum) = (c.confrelid, c.confkey[1])
        WHERE c.conrelid = home AND c.contype = 'f' AND cardinality(c.conkey) = 1
    LOOP
        IF jsonb_typeof(given->link.own) = 'number' THEN
            given := given || jsonb_build_object(
                link.own, tracker_name_of(link.confrelid, link.other, (given->>link.own)::bigint)
            );
        END IF;
    END LOOP;
    FOREACH secret IN ARRAY hidden LOOP
        given := given || jsonb_build_object(secret, CASE
            WHEN given->>secret ~* '^https?://'
                THEN regexp_replace(given->>secret, '^(\w+://)([^/?#]*@)?([^/?#]*).*', '\1\3/***')
            WHEN given->>secret ~ '^(!|$)' THEN ''
            ELSE '***'
        END || CASE WHEN earlier->secret <> given->secret AND given->>secret !~ '^(!|$)' THEN ' (new)' ELSE '' END);
    END LOOP;
    RETURN given;
END $$;

CREATE FUNCTION tracker_record() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    skipped text[] := TG_ARGV[0]::text[] || '{id,audience_ptr_id,created_at,created_by,modified_at,modified_by}';
    was jsonb := to_jsonb(OLD) - skipped;
    becomes jsonb := to_jsonb(NEW) - skipped;
    whole jsonb := coalesce(to_jsonb(NEW), to_jsonb(OLD));
    said jsonb;
    part_of bigint;
BEGIN
    IF was = becomes THEN
        RETURN NULL;
    END IF;
    said := coalesce(nullif(current_setting('tracker.attribution', true), '')::jsonb, jsonb_build_object(
        'key', concat_ws(' ', pg_current_xact_id(), now()), 'actor', 'database:' || session_user, 'via', 'SQL',
        'origin', coalesce(host(inet_client_addr()), '')
    ));
    SELECT id INTO part_of FROM tracker_configurationchange WHERE key = said->>'key';
    IF NOT FOUND THEN
        INSERT INTO tracker_configurationchange (key, at, actor, via, origin)
        VALUES (said->>'key', clock_timestamp(), said->>'actor', said->>'via', said->>'origin')
        RETURNING id INTO part_of;
    END IF;
    INSERT INTO tracker_configurationedit (change_id, "table", row_id, before, after) VALUES (
        part_of,
        TG_TABLE_NAME,
        coalesce(whole->>'id', whole->>'audience_ptr_id', whole->>'user_id')::bigint,
        tracker_as_recorded(TG_RELID, was, TG_ARGV[1]::text[], NULL),
        tracker_as_recorded(TG_RELID, becomes, TG_ARGV[1]::text[], was)
    );
    RETURN NULL;
END $$;
"""

WHOLE = """
    tracker_tracker tracker_queue tracker_transition tracker_resolution tracker_allowedqueue tracker_calendar
    tracker_linktype auth_group auth_user_groups tracker_trackergrant tracker_queuegrant tracker_transitiongrant
    tracker_suppression tracker_routingrule tracker_webhook_trackers limits_cubegrant limits_measure
    extracts_tradingentity extracts_entitygrant extracts_schedule_entities dcr_settingsgrant dcr_route
"""


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0009_accounts"),
        ("mfa", "0001_initial"),
        *((app, "0002_invariants") for app in ("limits", "dcr", "extracts")),
    ]

    operations = [
        migrations.RunSQL([FUNCTIONS], "DROP FUNCTION tracker_record, tracker_as_recorded, tracker_name_of"),
        on_record("tracker_configurationchange"),
        on_record("tracker_configurationedit"),
        *map(recorded, WHOLE.split()),
        recorded("auth_user", skipped="last_login,date_joined,is_staff", hidden="password"),
        recorded("tracker_account", skipped="oidc_issuer"),
        recorded("mfa_authenticator", skipped="data,last_used_at"),
        recorded("tracker_token", skipped="last_used_at,warned_at", hidden="digest"),
        recorded("tracker_webhook", hidden="url,secret"),
        recorded("tracker_endofday", skipped="next_run_at"),
        recorded("extracts_schedule", skipped="next_run_at"),
        recorded("limits_cube", skipped="provider_id"),
        recorded("dcr_settings", skipped="only"),
    ]
