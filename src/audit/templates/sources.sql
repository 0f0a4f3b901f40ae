-- Prints each source's sealed SHA-256 and its place in this pack, for `sha256sum -c`.
.headers off
.mode list
{% for source in sources %}
SELECT sha256 || '  {{ source.path }}' FROM sources WHERE source_id = {{ source.id }};
{% endfor %}
