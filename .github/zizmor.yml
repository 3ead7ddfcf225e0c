rules:
  self-repository:
    disable: true # actionlint rejects `$/`, and these actions install the checkout that they sit in
