# Flight rules, shown to the model under their names. In your own rules.yaml, add a name to add a rule,
# repeat one to rewrite it, or set one to null to drop it. The tree's interlock holds whatever they say.
# Placeholders: {score_threshold} {max_decisions} {max_retries} {radius_m} {travel_cost_per_m} {feedback}
rules:
  quality: A capture passes at a brightness score of {score_threshold} or more.
  mast: The wheels turn only with the mast stowed. The camera works only with the mast up.
  economy: Driving is dear. Cheap observation is worth trying first.
  budget: You have {max_decisions} decisions. The rover must stay within a radius of {radius_m} m round its start.
  honesty: Claim only what was measured.
