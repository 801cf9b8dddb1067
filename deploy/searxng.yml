# Every engine that is kept receives every query. The defaults would add Wikipedia, Wikidata, translators and a
# search under a third party's id, none of which finds a leak.
use_default_settings:
  engines:
    keep_only: [brave, duckduckgo, google, startpage]
server:
  limiter: false # only Seepage can reach it, and the limiter would take Seepage for a bot
search:
  formats: [html, json]
  autocomplete: ""
engines:
  - { name: brave, disabled: false }
  - { name: duckduckgo, disabled: false }
  - { name: google, disabled: false }
  - { name: startpage, disabled: false }
