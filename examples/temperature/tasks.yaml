tasks:
  - id: fahrenheit
    title: Convert Celsius to Fahrenheit
    files: [src/fahrenheit.js, test/fahrenheit.test.js]
    completed: false

  - id: parse
    title: Read temperatures such as "21.5C" and "-4C"
    files: [src/parse.js, test/parse.test.js]
    completed: false

  - id: describe
    title: Describe a typed temperature in every unit
    depends_on: [fahrenheit, parse]
    completed: false
