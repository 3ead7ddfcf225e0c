<?xml version="1.0" encoding="utf-8"?>
{% set base = view.base_url or root %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ prefix }}{{ key }}</id>
<title>codex-matrix: {{ title }}</title>
<author><name>codex-matrix</name></author>
<updated>{{ view.matrix.measured or "1970-01-01" }}T00:00:00Z</updated>
<link rel="self" href="{{ base }}{{ path }}"/>
<link href="{{ base }}{{ page }}"/>
{% for entry in entries %}
<entry>
<id>{{ prefix }}{{ entry.key }}</id>
<title>{{ entry.title }}</title>
<updated>{{ view.matrix.dates[entry.version] or view.matrix.releases[entry.version].day }}T00:00:00Z</updated>
<link href="{{ base }}{{ entry.page }}"/>
<summary>{{ entry.summary }}</summary>
{% if entry.lines %}
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><ul>
{% for line in entry.lines %}
<li>{{ line | prose }}</li>
{% endfor %}
</ul><p>{{ entry.summary }}</p></div></content>
{% endif %}
</entry>
{% endfor %}
</feed>
