- insert:
    - id: backstop
      name: dsh-backstop
