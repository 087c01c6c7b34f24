# Each ${NAME} is filled from .env.
timezone: Europe/Madrid
budget: { dailyUsd: 0.5 }

models:
  cheap: { provider: deepseek, apiKey: "${DEEPSEEK_API_KEY}" }

defaults:
  persona: caretaker
  limits: { usd: 0.05 }

# Without this, reports go to the log. docs/telegram.md
telegram:
  token: ${TELEGRAM_TOKEN}
  owner: ${TELEGRAM_OWNER}
  quiet: "23:00-07:00"
