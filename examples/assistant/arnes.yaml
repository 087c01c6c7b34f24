# Delete a section that you have no account for, and its tools from agents/. Each ${NAME} is filled from .env.
timezone: America/Santiago
language: es
budget: { dailyUsd: 2 }

models:
  cheap: { provider: deepseek, apiKey: "${DEEPSEEK_API_KEY}" }
  spare: { provider: anthropic, apiKey: "${ANTHROPIC_API_KEY}" }

defaults:
  # A second provider, for when the first is down.
  model: [cheap, spare]
  # A judge scores a tenth of the runs, so that `arnes compare` can tell whether a change helped.
  judge: { share: 0.1 }

# docs/telegram.md
telegram:
  token: ${TELEGRAM_TOKEN}
  owner: ${TELEGRAM_OWNER}
  quiet: "23:00-07:00"

# docs/mail.md. The provider may also be gmail or icloud.
mail:
  provider: fastmail
  address: ${MAIL_ADDRESS}
  password: ${MAIL_PASSWORD}

# docs/calendar.md. The provider may also be icloud, or google with OAuth.
calendar:
  provider: fastmail
  user: ${MAIL_ADDRESS}
  password: ${CALENDAR_PASSWORD}

# docs/notion.md. List under `shared` the pages that other people can read.
notion:
  token: ${NOTION_TOKEN}
  shared: []

# docs/linkedin.md
linkedin:
  token: ${LINKEDIN_TOKEN}

# docs/web.md
web:
  search: { brave: "${BRAVE_API_KEY}" }
