# What the model is told. The first four texts, with the rules, are the same in every request of a
# mission and come first, so that a server can cache them. They take the placeholders of rules.yaml.
prompts:
  role: >-
    You steer the Curiosity rover. Each turn you {turn}; a behavior tree runs it and
    reports what was measured. Work out causes from that feedback.
    Reply with one JSON object:
    {"observation": what the feedback shows, "hypothesis": the cause you believe in and your current subgoal,
    {answer}}.
    Write a sentence or two for each text, in the language of the goal.
  catalogue: Costs are in brackets. Each metre travelled adds {travel_cost_per_m}.
  cautions: >-
    Only these subtrees exist. You get {feedback}. Brightness may depend on where the rover is
    and on where the camera points. There is no reverse.
  error_handling: >-
    A refused or failed subtree comes back with its reason, and the mission goes on. The same choice in the
    same state is refused again. If the goal is out of reach, finish with give_up and say why.
  # These two join the cautions: the first always, and the second where the model writes plans.
  search: Before you give up a search, try the directions that are in reach, behind the rover too.
  plans: >-
    Write the whole "plan" for the goal. You are asked again only if it fails, or ends with no finish.
  plan_language: |-
    A plan is a small subset of Python. Its steps are the subtrees, one on each line, and each must succeed. An example:
    # For another goal: "Try twice for a good picture, then come back"
    for _ in range(2):
        relocate(1.5)
        if score >= 0.8:
            break
    go_to("start")
    finish("done", "I am back.")
    There are also while, elif, else, try/except, "with only_while(battery > 0.2):", "for name in [...]", and, or, not, at(3, 1), at("place") and inside([(x, y), ...]). There are no other variables.
    only_while stops the rover and fails as soon as its condition is false.
    A step fails if it is refused or cannot finish, and except catches that. A dark picture is no failure: test score, which is the last picture's.

  # One of these follows the goal, by its kind.
  goal_survey: The mission succeeds by itself at the first passing capture.
  goal_question: This is a question. Answer it from a status report; nothing can move.
  goal_free: Finish when the goal is met.
  goal_checked: The mission succeeds by itself once measurements show that the goal is met.

  # This asks for the model's own checks, in the first request only. It follows their forms. null asks for none.
  # It gives no example, since a small model copies one that stands so near the goal.
  checks: >-
    In this first reply, add "require": the few checks that say when your goal is met and what it forbids,
    or []. Code measures and enforces them, and they are final. visited and pictures count in the order
    written. They show nothing if they all hold already, or have a within_m above 2.
    Each is one text in a form above, with the goal's own number after each = and no brackets.

  # With agent.passes 2, these close the first request and the second.
  think: Do not choose yet. In 1 to 4 lines of plain text, with no JSON, say what you see and what may cause it.
  choose: Given that thought, reply now with the JSON object.

  # This follows the reason why a reply was rejected.
  retry: Reply again, and mend that.

# The goals that are more than free text. Case, character width, quotes and closing punctuation are ignored.
goals:
  survey:
    - 地面のテクスチャを調査して
    - 地面のテクスチャを調査してください
    - Survey the ground texture
  question:
    - 現在のローバーの状態を教えて
    - 現在のローバーの状態を教えてください
    - Report the rover's current status
