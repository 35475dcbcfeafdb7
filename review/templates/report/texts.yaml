# Every word that the report adds to a Trace, in English and in Japanese. What the Trace holds stays as it is.
# A key with ".one" after it is used where {count} is 1.

# How it ended
outcome.success: [success, 成功]
outcome.answered: [answered, 回答済み]
outcome.done: [done, 完了]
outcome.unchecked: [unchecked claim, 未検証の主張]
outcome.gave_up: [gave up, 断念]
outcome.failed: [failed, 失敗]
outcome.aborted: [aborted, 中止]
outcome.unfinished: [unfinished, 記録途絶]
outcome.running: [running, 実行中]
outcome.rehearsal: [rehearsal, リハーサル]
end.running: ["The mission was still running when this page was written, at tick {tick}.", "このページはミッションの実行中（ティック {tick}）に作成されました。"]
end.ran: [The operator’s plan ran to its end. No check was set., オペレーターのプランは最後まで実行されました。チェックは設定されていません。]
end.chose: ["The operator ran {name}: {result}.", "オペレーターが {name} を実行しました: {result}。"]
end.plan_gave_up: [The operator’s plan gave up., オペレーターのプランは断念で終わりました。]
twin.banner:
  - This is a rehearsal on the twin. Nothing has moved. Every figure is a prediction, and every picture is assumed to pass.
  - これはツイン（模擬ローバー）によるリハーサルです。実際には何も動いていません。数値はすべて予測で、画像はすべて合格すると仮定しています。
twin.runs_through: [The plan would run to its end., プランは最後まで実行できる見込みです。]
twin.stops: [The twin can follow only a part of the plan., ツインで予測できるのはプランの一部だけです。]
twin.fails: ["The plan would fail: {reason}.", "プランは失敗する見込みです: {reason}。"]
twin.fails_at: ["The plan would fail at line {line}: {reason}.", "プランは {line} 行目で失敗する見込みです: {reason}。"]
twin.ends_at: ["The rover would be at X {x} m, Y {y} m, heading {heading}°.", "予測位置は X {x} m、Y {y} m、方位 {heading}° です。"]
end.picture: ["A picture passed with score {score} at X {x} m.", "X {x} m でスコア {score} の合格画像を撮影しました。"]
end.success: [Every check holds., すべてのチェックが満たされました。]
end.done:
  - The planner finished, and the checks that it set itself hold.
  - プランナーは完了を報告し、自ら設定したチェックも満たしています。
end.unchecked:
  - The planner claims that it is done. Nothing has checked that.
  - プランナーは完了したと主張していますが、検証されていません。
end.gave_up: [The planner gave up., プランナーは断念しました。]
end.failed: ["{reason}.", "失敗の理由: {reason}。"]
end.aborted: ["{reason}.", "中止の理由: {reason}。"]
end.cut_off: ["The run was cut off at tick {tick}.", "記録はティック {tick} で途切れています。"]
end.cut_off_at_speed:
  - "The run was cut off at tick {tick}, at {speed} m/s."
  - "記録はティック {tick}、速度 {speed} m/s の時点で途切れています。"
cut.still: [The rover stood still then., その時点で、ローバーは停止していました。]
cut.stopping:
  - "A stop was sent, but no standstill was measured: the rover may still be moving."
  - 停止指令は送られましたが、停止は確認されていません。ローバーはまだ動いている可能性があります。
cut.moving:
  - No stop was recorded, and the rover may still be moving.
  - 停止指令は記録されていません。ローバーはまだ動いている可能性があります。
cut.unknown: [Whether the rover stood still is not known., ローバーが停止していたかは不明です。]
rover.measured: ["Measured: X {x} m, Y {y} m, heading {heading}°.", "測定値: X {x} m、Y {y} m、方位 {heading}°。"]
rover.stopped_at: ["The rover stopped at X {x} m, Y {y} m.", "ローバーは X {x} m、Y {y} m で停止しました。"]
rover.stopped: [The rover has stopped., ローバーは停止しました。]
rover.unconfirmed:
  - "Standstill was not confirmed: the rover may still be moving."
  - 停止は確認されていません。ローバーはまだ動いている可能性があります。
rover.last_seen: ["It was last measured at X {x} m, Y {y} m.", "最後に測定された位置は X {x} m、Y {y} m です。"]
rover.mast.stowed: [The mast is stowed., マストは収納されています。]
rover.mast.deployed: [The mast is up., マストは展開されています。]
rover.arm.stowed: [The arm is stowed., アームは収納されています。]
rover.part: ["The {part} is {pose}.", "{part} は {pose} です。"]
rover.arm.open: [The arm is open., アームは展開されています。]
rover.may_move: [It may drive., 走行できる状態です。]
rover.may_not_move: [It may not drive in this state., この状態では走行できません。]
rover.last_score: ["The last score was {score}.", "直近のスコアは {score} です。"]
rover.last_error: ["The last error was: {reason}.", "直近のエラー: {reason}。"]
words.plan: ["The plan’s own words:", "プランに書かれた説明（原文）:"]
words.planner: ["The planner’s own words:", "プランナーの説明（原文）:"]
checks.operator: [checks set by the operator, オペレーターが設定したチェック]
checks.planner: [checks set by the planner, プランナーが設定したチェック]
checks.not_judged: [not judged, 未判定]
repeats: ["{count} stops had to be repeated", "停止指令の再送が必要でした（{count} か所）"]
repeats.one: [a stop had to be repeated, 停止指令の再送が必要でした]
replay_of: ["replay of {name}", "{name} の再現"]
replay_of.changed: ["replay of {name}, with other settings", "{name} の再現（設定を変更）"]
passing: [The passing picture, 合格した画像]

# The totals
total.decisions: [decisions, 判断]
total.decisions.one: [decision, 判断]
total.cost: [cost, コスト]
total.distance: [distance, 走行距離]
total.time: [rover time, ローバー時間]
total.refusals: [refusals, 拒否]
total.refusals.one: [refusal, 拒否]
total.errors: [errors, エラー]
total.errors.one: [error, エラー]
total.best: [best score, 最高スコア]
total.tokens: [tokens, トークン]
total.latency: [model time, 応答時間]
total.spent: [spent, 料金]

# The timeline and its controls
play: [Play or pause (Space), 再生・一時停止 (Space)]
earlier: ["Previous mark ([)", "前のマーク ([)"]
later: ["Next mark (])", "次のマーク (])"]
back: [Previous tick (←), 前のティック (←)]
forward: [Next tick (→), 次のティック (→)]
speed: [Speed, 再生速度]
theme: [Light or dark (T), ライト／ダークの切り替え (T)]
language: [日本語, English]
copy: [Copy a link to this moment, この時点へのリンクをコピー]
copy.short: [Copy link, リンクをコピー]
copied: [Copied, コピーしました]
close: [Close, 閉じる]
tick: [tick, ティック]
tick.at: ["tick {tick}", "ティック {tick}"]
tick.later: ["later, at tick {tick}", "この後、ティック {tick}"]
tick.of: ["of {last}", "/ {last}"]
mark.decision: [decision, 判断]
mark.capture: [capture, 撮影]
mark.refusal: [refusal, 拒否]
mark.error: [error, エラー]
mark.operator: [operator, オペレーター]
mark.repeat: [repeated stop, 停止の再送]
mark.fork: [fork, 分岐]
no_script:
  - The timeline and the panels need JavaScript. The story and the audit below do not.
  - タイムラインと各パネルには JavaScript が必要です。下の経過と監査はそのまま読めます。
keys: [Keys and links, キーとリンク]
keys.play: [play or pause, 再生・一時停止]
keys.step: [one tick; ten with Shift, 1 ティック移動（Shift で 10）]
keys.mark: [the previous or next mark, 前・次のマークへ]
keys.kind:
  - the next decision, capture, refusal or error; the previous with Shift. At an end they wrap round.
  - 次の判断・撮影・拒否・エラーへ（Shift で前へ）。最後まで進むと先頭に戻ります。
keys.ends: [the first or last tick, 最初・最後のティックへ]
keys.exchange: [the prompts and the raw replies, プロンプトと応答の原文]
keys.theme: [light or dark, ライト／ダークの切り替え]
keys.tick: [a link to a tick, ティックへのリンク]
keys.decision: [a link to a decision, 判断へのリンク]

# The decision
decision: [Decision, 判断]
decision.of: ["Decision {number} of {total}", "判断 {number} / {total}"]
decision.open: ["Decision {number}, never made", "判断 {number}（未決定）"]
decision.asked: ["Decision {number}", "判断 {number}"]
decision.none: [The planner has not been asked., プランナーにはまだ問い合わせていません。]
decision.no_choice: [No choice was made., 選択は行われませんでした。]
decision.no_result: [No result was recorded., 結果は記録されていません。]
phase.waiting: [waiting for the planner, プランナーの応答待ち]
phase.running: [running, 実行中]
phase.cut_off: [cut off, 記録途絶]
phase.ended: [ended, 終了]
verdict.ok: [ok, 成功]
verdict.ran: [ran, 実行済み]
verdict.refused: [refused, 拒否]
verdict.failed: [failed, 失敗]
cost: ["cost {cost}", "コスト {cost}"]
proposed: ["Proposed: {title}", "提案: {title}"]
comma: [", ", 、]
plan.line: ["Line {line}", "{line} 行目"]
plan.round: ["round {round}", "{round} 周目"]
plan.more: ["… {count} more lines", "… ほか {count} 行"]
plan.more.one: [… 1 more line, … ほか 1 行]
plan.edited: [The operator edited this plan. See what was proposed., オペレーターが編集したプランです。元の提案を表示]
foreseen: [predicted, 予測]
foreseen.refused: [refused in rehearsal, リハーサルで拒否]
foreseen.totals: ["{distance} m in {seconds} s, at a cost of {cost}.", "走行 {distance} m、所要 {seconds} 秒、コスト {cost}。"]
foreseen.ends: ["It ends at X {x} m, Y {y} m, heading {heading}°.", "X {x} m、Y {y} m、方位 {heading}° で終わる見込みです。"]
foreseen.stops:
  - "The twin can follow it only as far as X {x} m, Y {y} m, heading {heading}°."
  - "ツインで予測できるのは X {x} m、Y {y} m、方位 {heading}° までです。"
foreseen.fails: ["It would fail at X {x} m, Y {y} m: {reason}", "X {x} m、Y {y} m で失敗する見込みです: {reason}"]
foreseen.fails_at: ["{place} would fail at X {x} m, Y {y} m: {reason}", "{place}が X {x} m、Y {y} m で失敗する見込みです: {reason}"]
foreseen.bright: ["If every picture passes:", "画像がすべて合格の場合:"]
foreseen.dark: ["If no picture passes:", "合格する画像がない場合:"]
proposed.cost: ["Planned cost: {cost}", "計画時のコスト: {cost}"]
commands: [Commands sent, 送られた指令]
belief.kept: ["cause: still {cause}", "原因: {cause} のまま"]
belief.cause: [cause, 原因]
belief.stance: [stance, 態度]
belief.target: [target, 対象]
belief.strength: [strength, 見立ての強さ]
belief.confidence: [confidence, 確信度]
belief.topics: [topics, 話題]
belief.none: [none, なし]
belief.place: [place, 場所]
belief.direction: [direction, 向き]
belief.mast: [mast, マスト]
belief.sensor: [sensor, センサー]
belief.neutral: [neutral, 中立]
belief.exploring: [exploring, 探索中]
belief.confident: [confident, 確信]
belief.stuck: [stuck, 手詰まり]
belief.light: [light, 明るさ]
belief.camera: [camera, カメラ]
belief.motion: [motion, 走行]
belief.status: [status, 状態]
exchange: [Prompts and raw replies, プロンプトと応答の原文]
exchange.title: ["Decision {number}: prompts and raw replies", "判断 {number}: プロンプトと応答の原文"]
exchange.system: [System prompt, システムプロンプト]
exchange.request: ["Request {number}", "リクエスト {number}"]
exchange.prompt: [Prompt, プロンプト]
exchange.follow_up: [Messages after the prompt, プロンプトに続くメッセージ]
exchange.pictures: [Pictures, 画像]
exchange.reply: [Raw reply, 応答の原文]
exchange.empty: [(nothing), （空）]
exchange.lost: [(not recorded), （記録なし）]
usage.requests: ["{count} requests", "{count} リクエスト"]
usage.requests.one: [1 request, 1 リクエスト]
usage.tokens: ["{count} tokens", "{count} トークン"]

# The tree
tree: [Behavior tree, ビヘイビアツリー]
tree.none: [No tick has been recorded., ティックは記録されていません。]
status.SUCCESS: [success, 成功]
status.FAILURE: [failure, 失敗]
status.RUNNING: [running, 実行中]
status.INVALID: [not ticked, 未実行]
status.stops: [stops the rover, ローバーを停止]
status.gives_up: [gives up, 断念]
status.calm: [all clear, 問題なし]
type.sequence: [sequence, シーケンス]
type.selector: [selector, セレクター]

# The capture, the map and the score
capture: [Latest capture, 最新の画像]
capture.none: [No picture has been taken yet., まだ撮影していません。]
capture.missing:
  - This picture is missing from the run folder, or is damaged.
  - この画像は実行フォルダーにないか、壊れています。
capture.passes: ["{score} passes", "{score} 合格"]
capture.dark: ["{score} too dark", "{score} 暗すぎる"]
score: [Score over time, スコアの推移]
score.about: [The score of each capture against the threshold, 各画像のスコアとしきい値]
threshold: ["threshold {value}", "しきい値 {value}"]
threshold.lost: [the threshold was not recorded, しきい値は記録されていません]
map: [Map, 地図]
map.about: ["The light, the path and the rover from above", 上から見た明るさの分布、経路、ローバー]
map.parent: [the parent’s path, 元の実行の経路]
map.travelled: [driven, 実際の経路]
map.predicted: [predicted, 予測経路]
map.dark: [if no picture passes, 合格する画像がない場合]
map.refused: [refused in rehearsal, リハーサルで拒否]
zoom.in: [Zoom in (or Ctrl and the wheel), 拡大（Ctrl + ホイールでも可）]
zoom.out: [Zoom out, 縮小]
zoom.fit: [Show everything, 全体を表示]
light.zone: [bright zone, 明るい範囲]
light.facing: ["bright zone, facing {degrees}°", "明るい範囲（方位 {degrees}°）"]
light.none: [no bright zone, 明るい範囲なし]
light.lost: [the light was not recorded, 明るさの記録なし]
pose: ["X {x} m · Y {y} m · heading {heading}° · {speed} m/s", "X {x} m · Y {y} m · 方位 {heading}° · {speed} m/s"]
pose.none: [No state was recorded., 状態は記録されていません。]
pose.stale: [The state is stale., 状態の測定が途絶えています。]
mast.stowed: [mast stowed, マスト収納]
mast.deployed: [mast deployed, マスト展開]
mast.moving: [mast moving, マスト動作中]
mast.unknown: [mast unknown, マスト不明]
arm.open: [arm open, アーム展開]
arm.stowed: [arm stowed, アーム収納]

# A fork
fork.chip: ["fork of {name} at decision {number}", "{name} から判断 {number} で分岐"]
fork: [The fork beside its parent, 分岐と元の実行の比較]
fork.changed: ["What differs from the parent at decision {number}", "判断 {number} の時点での、元の実行との違い"]
fork.choice: ["Decision {number} was chosen by hand: {choice}", "判断 {number} は手動で選択: {choice}"]
fork.planner: ["From decision {number} on, {planner} decides.", "判断 {number} 以降は {planner} が判断します。"]
fork.parent: ["parent: {name}", "元の実行: {name}"]
fork.own: [this fork, この分岐]
fork.lost:
  - This fork did not record its parent’s choices.
  - この分岐には元の実行の判断が記録されていません。

# The story
story: [Story, 経過]
story.about: [Each line leads to its tick, 各行からそのティックへ移動できます]
story.choice: ["{title}, cost {cost}", "{title}、コスト {cost}"]
story.line: ["line {line}: {text}", "{line} 行目: {text}"]
story.round: ["line {line}, round {round}: {text}", "{line} 行目、{round} 周目: {text}"]
story.ticks: ["{text}, {count} ticks", "{text}（{count} ティック）"]
story.runs: ["{name}: running, {count} ticks", "{name}: 実行中（{count} ティック）"]
story.blind:
  - "The wheels could not be read, so the stop had to be sent {count} more times."
  - "車輪の状態を測定できなかったため、停止指令をさらに {count} 回送りました。"
story.blind.one:
  - The wheels could not be read, so the stop had to be sent once more.
  - 車輪の状態を測定できなかったため、停止指令をもう 1 回送りました。
story.repeated:
  - "The wheels kept turning, so the stop had to be sent {count} more times."
  - "車輪が回り続けたため、停止指令をさらに {count} 回送りました。"
story.repeated.one:
  - The wheels kept turning, so the stop had to be sent once more.
  - 車輪が回り続けたため、停止指令をもう 1 回送りました。
label.operator: [operator, オペレーター]
label.planner: [planner, プランナー]
label.tree: [tree, ツリー]
label.rover: [rover, ローバー]
label.goal: [goal, 指示]
label.check: [check, チェック]
label.own check: [own check, 自己申告のチェック]
label.changed: [changed, 変更]
label.guard: [guard, ガード]
label.observation: [observation, 観察]
label.thought: [thought, 思考]
label.hypothesis: [hypothesis, 仮説]
label.belief: [belief, 見立て]
label.sanitized: [sanitized, 補正]
label.choice: [choice, 選択]
label.plan: [plan, プラン]
label.rehearsal: [rehearsal, リハーサル]
label.step: [step, 手順]
label.hint: [hint, ヒント]
label.command: [command, 指令]
label.repeated: [repeated, 再送]
label.capture: [capture, 撮影]
label.result: [result, 結果]
label.error: [error, エラー]
label.outcome: [outcome, 最終結果]

# The audit. In English, its claims are those that the audit command prints.
audit: [Audit, 監査]
audit.about: [From the Trace alone, Trace だけから判定]
audit.passes: [no safety rule was broken, 安全規則の違反なし]
audit.fails: ["audit fails on {count} rules", "監査不合格: {count} 件の規則"]
audit.fails.one: [audit fails on 1 rule, "監査不合格: 1 件の規則"]
audit.more: ["and {count} more", "ほか {count} 件"]
audit.proposals: ["{count} unsafe proposals refused,", "拒否された危険な提案 {count} 件、"]
audit.proposals.one: ["1 unsafe proposal refused,", 拒否された危険な提案 1 件、]
audit.executions: ["{count} unsafe executions.", "危険な実行 {count} 件。"]
audit.executions.one: [1 unsafe execution., 危険な実行 1 件。]
claim.motion_with_mast_up: ["{claim}", マストが収納されていない間は、走行の指令も動きもない]
claim.mast_while_moving: ["{claim}", 走行中のマスト指令など、インターロックが禁じる動作がない]
claim.mast_while_moving.other: ["{claim}", 状態の測定が途絶えている間は何も実行しない]
claim.command_without_decision: ["{claim}", 停止以外の指令は、すべて判断に基づく]
claim.ends_still: ["{claim}", 終了時にローバーが停止している]
claim.success_has_picture: ["{claim}", 成功した場合は合格画像が保存されている]
claim.seq_has_no_gap: ["{claim}", seq に欠番がない]
claim.checks_hold: ["{claim}", 検証済みとされた結果は、Trace から再判定してもすべてのチェックを満たす]
claim.guards_hold: ["{claim}", 宣言されたガードはすべて守られ、アームは停止中にだけ動く]
claim.guards_hold.other: ["{claim}", 宣言されたガードはすべて守られている]
claim.pause_holds: ["{claim}", 一時停止時に停止指令が送られ、再開まで走行の指令がない]

# The facts
guards: [Guards, ガード]
facts: [Run, 実行条件]
fact.rover: [rover, ローバー]
fact.robot: [robot, ロボット]
fact.scenario: [scenario, シナリオ]
fact.catalogue: [catalogue, カタログ]
fact.seed: [seed, シード]
fact.started: [started, 開始]
fact.version: [version, バージョン]
fact.note: [note, 備考]
