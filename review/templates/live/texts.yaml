# The words that the live page adds to the report's, in English and in Japanese.

live.title: [Live, ライブ]
live.on: [live, 接続中]
live.off: [not live, 未接続]
live.lost:
  - Not live. What you see may be old, and the rover may be moving. It reconnects by itself, unless serve was restarted.
  - 接続が切れています。表示は古く、ローバーは動いている可能性があります。自動で再接続します（serve を再起動した場合は、新しいアドレスを開いてください）。
live.crowded:
  - Not live, because four other tabs are. Close one of them. Stop still works here.
  - ほかの 4 つのタブが接続中のため、このタブは更新されません。どれかを閉じてください。停止はここでも使えます。
live.now: [Back to now, 現在に戻る]
live.pause: [Pause, 一時停止]
live.resume: [Resume, 再開]
live.stop: [Stop, 停止]
live.ready: [Ready for a mission, ミッションを開始できます]
live.ready.about:
  - Write a goal or a plan. Click the map to name a place.
  - 指示かプランを入力してください。地図をクリックすると、場所に名前を付けられます。
live.plan: [Your plan, オペレーターのプラン]
live.rehearsal: [Rehearsal of your plan, プランのリハーサル]
now.running: [running, 実行中]
now.paused: [paused, 一時停止中]
now.asking: [waiting for your approval, 承認待ち]
now.ending: [stopping, 停止処理中]
now.unknown: [not known, 状態不明]
twin.refused: [It would be refused., このプランは拒否されます。]
twin.nothing_moved: [Nothing has moved. Every picture is assumed to pass., 実際には何も動いていません。画像はすべて合格と仮定しています。]
checks.later: [judged at the end, 終了時に判定]

said.stop: [The stop was requested., 停止を要求しました。]
said.hint: [The hint goes to the planner for its next decision., ヒントは次の判断のときにプランナーに渡されます。]
said.no_stop: ["That was a hint, and stops nothing. To stop, press Stop.", これはヒントなので、ローバーは止まりません。止めるには「停止」を押してください。]
said.marked: [The place has its name., 場所に名前を付けました。]
said.marked_later: [The place can be used from the next mission on., この場所は次のミッションから使えます。]
said.rehearsing: [The twin is trying the plan…, ツインでプランを試しています…]
unanswered: [The server did not answer., サーバーから応答がありません。]
unanswered.stop:
  - The server did not confirm the stop. Press Stop again, or Ctrl-C where serve runs.
  - サーバーが停止を確認していません。もう一度「停止」を押すか、serve の端末で Ctrl-C を押してください。

order: [New mission, 新しいミッション]
order.goal: [Goal, 指示]
order.plan: [Plan, プラン]
order.goal.about: [What should the rover do?, ローバーに何をさせますか？]
order.plan.about: [Your own steps. No model is asked., 自分で書く手順です。モデルには問い合わせません。]
order.checks: ["Checks, one on each line (optional)", チェック（1 行に 1 つ、省略可）]
order.start: [Start, 開始]
order.rehearse: [Rehearse, リハーサル]
order.steps: [Steps that you can write, 使える手順]
order.forms: [Checks that you can write, 使えるチェック]
hint: [A hint for the next decision, 次の判断へのヒント]
hint.send: [Send, 送信]

ask: [May the rover do this?, この動作を許可しますか？]
ask.accept: [Accept, 承認]
ask.edit: [Edit, 編集]
ask.reject: [Reject, 却下]
ask.edit.about: ["Changes, as KEY=VALUE. Write 2.KEY=VALUE for step 2.", "変更を KEY=VALUE で入力します。手順 2 なら 2.KEY=VALUE です。"]
ask.edit.send: [Run with these changes, 変更して実行]
ask.reject.about: [Why? The planner will read this. (optional), 理由（プランナーに伝わります。省略可）]
ask.reject.send: [Send the rejection, 却下を送信]

mark.title: ["The place at X {x} m, Y {y} m", "X {x} m、Y {y} m の場所"]
mark.name: [Name, 名前]
mark.save: [Name this place, 名前を付ける]
mark.on_ros:
  - The supervisor takes no place from a map. Add this to its places.yaml and launch it anew, or write go_to with these numbers.
  - ROS のスーパーバイザーには、地図から場所を追加できません。次の内容を places.yaml に加えて起動し直すか、go_to にこの座標を書いてください。

story.latest: [the newest first, 新しい順]
past: [Reports, レポート]
past.none: [Each mission’s report appears here when it ends., ミッションが終わると、ここにレポートが並びます。]
