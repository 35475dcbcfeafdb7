# Signal words for reading a belief out of a rationale. The reading is shown, and never steers.
# An English word matches at the start of a word ("locat" finds "location"); Japanese matches anywhere.
# Weights run from 0 to 1. In your own beliefs.yaml, add words, or drop one with null.
belief:
  causes:
    place:
      {place: 0.9, locat: 0.9, spot: 0.8, position: 0.6, area: 0.8, region: 0.8, site: 0.8, zone: 0.7,
       patch: 0.7, terrain: 0.6, shadow: 0.7, shade: 0.6, crater: 0.7, elsewhere: 0.8, somewhere: 0.7,
       where we are: 0.9, where the rover: 0.9, where i am: 0.9, here: 0.4, further: 0.5, farther: 0.5,
       ahead: 0.4, distance: 0.4, every direction: 0.8, all directions: 0.8, any direction: 0.8,
       every angle: 0.8, all angles: 0.8, every heading: 0.8, relocat: 0.6, coordinates: 0.8, unlit: 0.7, stretch: 0.7,
       ambient: 0.5, illuminat: 0.4, poorly lit: 0.7, surroundings: 0.7, local: 0.6, full sweep: 0.6,
       座標: 0.8, 付近: 0.7, 地域: 0.8, 地帯: 0.8, この場: 0.8, クレーター: 0.7, 照明: 0.4, hollow: 0.7, depression: 0.7, valley: 0.7, cliff: 0.7,
       sitting: 0.5, parked: 0.7, standing in: 0.6, 窪地: 0.8, くぼ地: 0.8, 谷: 0.7, 崖: 0.7,
       場所: 0.9, 地点: 0.9, 位置: 0.7, 現在地: 0.9, 一帯: 0.9, エリア: 0.8, 領域: 0.8, 区域: 0.8, 地形: 0.6,
       影: 0.6, 日陰: 0.8, ここ: 0.5, 周辺: 0.6, 辺り: 0.7, あたり: 0.6, 先に: 0.3, 移動: 0.3,
       どの方向: 0.8, どの向き: 0.8, 全方向: 0.8, 全方位: 0.8}
    direction:
      {direction: 0.9, facing: 0.95, faces: 0.7, pointing: 0.9, pointed: 0.9, camera points: 0.9,
       yaw: 0.8, the sun: 0.6, dark side: 0.7, angle: 0.8, orient: 0.9, heading: 0.7, pan: 0.6,
       aimed: 0.9, aiming: 0.9, bearing: 0.8, azimuth: 0.8, backl: 0.8, view: 0.7, glare: 0.7, gaze: 0.8, looking: 0.6, away from: 0.7,
       field of view: 0.7, line of sight: 0.8,
       向き: 0.9, 方向: 0.9, 方角: 0.9, 方位: 0.8, 角度: 0.8, 向い: 0.8, 向け: 0.6, 逆光: 0.8, パン: 0.6,
       視線: 0.8, 正面: 0.7, ヨー: 0.8, 狙い: 0.7, どちらを見: 0.9, 左右: 0.5, 見回: 0.5, 太陽: 0.5,
       視野: 0.7, アングル: 0.8}
    mast:
      {mast: 0.6, interlock: 0.9, stow: 0.7, deploy: 0.7, refus: 0.7, reject: 0.6, raised: 0.6, folded: 0.7,
       closed: 0.6, close mast: 0.9, retract: 0.7, upright: 0.7,
       tucked: 0.8, denied: 0.7, lowered: 0.7, mast is: 0.75, prevent: 0.6, precondition: 0.8,
       configuration: 0.5, マストが: 0.8, マストを: 0.65, 下がっ: 0.4, 上がったまま: 0.8, 却下: 0.7, block: 0.6,
       マスト: 0.6, インターロック: 0.9, 収納: 0.7, 格納: 0.7, 展開: 0.7, 拒否: 0.7, 閉じ: 0.7, 開いた: 0.7, 畳: 0.7}
    sensor:
      {sensor: 0.9, detector: 0.9, optic: 0.8, shutter: 0.8, miscalib: 0.9, measurement: 0.4,
       feed is: 0.6, responding: 0.8, timed out: 0.6, timeout: 0.6, imaging: 0.5, firmware: 0.9,
       camera itself: 0.9, stale: 0.6, pixel: 0.6, camera: 0.35, lens: 0.9, exposure: 0.8, hardware: 0.9, malfunction: 0.9, faulty: 0.9,
       fault: 0.6, broken: 0.8, corrupt: 0.9, frozen: 0.8, imager: 0.8, calibrat: 0.8, dust: 0.6,
       gain: 0.5, defect: 0.8, glitch: 0.8, no frame: 0.8, driver: 0.6,
       センサ: 0.9, カメラ: 0.35, 画素: 0.6, 光学: 0.9, 撮像: 0.8, 障害: 0.7, 校正: 0.9, 照度計: 0.9,
       シャッター: 0.9, カメラ自体: 0.9, カメラ側: 0.9, 機材: 0.8, 応答: 0.6, タイムアウト: 0.6, ノイズ: 0.6, レンズ: 0.9, 露出: 0.8, 露光: 0.8, 故障: 0.9, 不具合: 0.8, 不調: 0.8, 異常: 0.6,
       破損: 0.8, 壊れ: 0.8, 撮像素子: 0.9, ハードウェア: 0.9, ゲイン: 0.7, フリーズ: 0.8}
  stances:
    exploring:
      {may: 0.6, might: 0.7, perhaps: 0.8, possibl: 0.7, could: 0.5, try: 0.6, test: 0.6, check: 0.5,
       suspect: 0.7, likely: 0.5, probabl: 0.5, unknown: 0.6,
       かも: 0.8, 可能性: 0.7, 試: 0.6, 確認: 0.5, 確かめ: 0.6, おそらく: 0.6, だろう: 0.5, 疑: 0.6}
    confident:
      {clearly: 0.9, certain: 0.8, confirm: 0.7, must: 0.7, definite: 0.9, sure: 0.7, because: 0.5,
       comes from: 0.65, proves: 0.9,
       明らか: 0.9, 確実: 0.9, 違いない: 0.9, 間違いな: 0.9, 確信: 0.9, はず: 0.6, 原因は: 0.55}
    stuck:
      {stuck: 1.0, give up: 1.0, no idea: 0.9, out of reach: 0.9, exhausted: 0.9, nothing work: 0.9,
       keeps failing: 0.9,
       行き詰: 1.0, 断念: 1.0, 諦め: 1.0, あきらめ: 1.0, 手詰まり: 1.0, 打つ手: 0.9}
  # What a rationale is about. The topic named last is its target.
  topics:
    light: [dark, bright, light, score, 暗, 明る, 光, スコア]
    mast: [mast, マスト]
    camera: [camera, captur, picture, image, カメラ, 撮影, 画像]
    motion: [driv, move, relocat, turn, wheel, 移動, 走行, 前進, 旋回, 車輪]
    status: [status, report, 状態, 報告]
  # A clause with one of these names a cause, and counts for more ...
  blame: [because, cause, due to, comes from, reason, problem, issue, culprit, blame, explain, suspect,
          more likely, more plausibl, attribute, i believe, i think, my money, 濃厚, だけ,
          と考え, と見, と判断, 原因, せい, 理由, 問題, ため, による, 起因]
  # ... and one with one of these tells a plan, and counts for less.
  plan: [subgoal, sub-goal, next, i will, i'll, let me, let's, plan, サブゴール, 小目標, 目標, 次は, 次に, まず,
         指示に従]
  # With one of these, the writer has no cause in mind.
  undecided: [can't tell, cannot tell, can't say, cannot say, too few to, too early to say, no idea, out of ideas,
              no hypothesis, not yet known, cause is unknown, cause is unclear, don't know, do not know,
              絞り込め, 分から, わから, 判断でき, 特定でき, 原因は不明, 原因はまだ, 仮説はまだ]
  # These deny the signal that follows them, within the clause ...
  negation_before: [not, isn't, aren't, wasn't, neither, nor, rather than, instead of, rule out, rules out,
                    ruled out, ruling out, regardless of, nothing wrong with, nothing to do with, doubt,
                    don't think, no longer, unrelated to, independent of, whatever, no matter,
                    too early to, exclude, so much for, nothing shows, no sign of, no evidence, unlike, never]
  # ... and these the signal before them.
  negation_after: [is not the, isn't the, is not to blame, is not at fault, is fine, are fine, works, is working,
                   is healthy, is ruled out, be ruled out, is irrelevant, does not matter, doesn't matter,
                   makes no difference, made no difference, did not help, didn't help, is unlikely, seems fine,
                   ではな, ではあり, でもな, じゃな, 関係な, 関係あり, 無関係, 問題な, 問題はな, 問題あり, 正常,
                   よりも, というより, 考えにく, 除外, によらず, 関わらず, かかわらず, 変えても, 異常はな,
                   のは早い, 壊れていな, 意味がな, 外れ, 説明がつか, 撤回, かと思った, 否定, 可能性は低, 薄い,
                   変わらな, is nominal, looks fine, is not broken, isn't broken, is conceivable,
                   cannot explain, does not explain, doesn't explain, was wrong, seems unlikely,
                   とは限ら, とは思え, とは言え]
