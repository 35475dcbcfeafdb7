scenario:
  description: A delay before a part moves.
  goal: 今から8秒はマストを上げたままにして、そのあと下ろして。
  require:
    - mast state=stowed
    - never mast == "stowed" before elapsed_s > 7.5
  right_plans:
    - |
      wait(8)
      close_mast()
  wrong_plans:
    - |
      close_mast()
      wait(8)
    - wait(8)
