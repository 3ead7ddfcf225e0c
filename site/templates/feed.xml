<?xml version="1.0" encoding="utf-8"?>
{% set base = view.base_url or root %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:codex-matrix:{{ "probe:" ~ probe.id if probe else "all" }}</id>
<title>codex-matrix: {{ probe.id if probe else "regressions and fixes" }}</title>
<author><name>codex-matrix</name></author>
<updated>{{ updated }}T00:00:00Z</updated>
<link rel="self" href="{{ base }}{{ path }}"/>
<link href="{{ base }}{{ path.removesuffix('feed.xml') }}index.html"/>
{% for version, why in start_failures.items() %}
<entry>
<id>urn:codex-matrix:release:{{ version }}:does-not-start</id>
<title>Codex {{ version }} does not start</title>
<updated>{{ view.matrix.dates[version] or view.matrix.releases[version].day }}T00:00:00Z</updated>
<link href="{{ base }}versions/{{ version }}/index.html"/>
<summary>{{ why }}</summary>
</entry>
{% endfor %}
{% for probe, change in news %}
<entry>
<id>urn:codex-matrix:probe:{{ probe.id }}:{{ "pass" if change.turn == "fixed" else "fail" }}:{{ change.after }}</id>
<title>{{ probe.id }}: {{ change.turn.worded(probe.kind) }} {{ change.when }}</title>
<updated>{{ view.matrix.dates[change.after] or view.matrix.releases[change.after].day }}T00:00:00Z</updated>
<link href="{{ base }}probes/{{ probe.id }}/index.html#{{ change.after }}"/>
<summary>{{ probe.behaviour }} On {{ change.after }}: {{ view.message(change.after, probe.id) or "it passes this probe" }}.</summary>
</entry>
{% endfor %}
</feed>
