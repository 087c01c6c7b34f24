timezone: UTC
http:
  port: 0
models:
  m:
    api: openai
    baseUrl: http://127.0.0.1:38369/v1
    apiKey: made-up
    model: test-model
    price:
      input: 1
      output: 10
      cacheRead: 0.1
