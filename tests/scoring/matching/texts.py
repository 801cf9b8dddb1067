"""Invented documents and pages."""
# ruff: noqa: E501

DEAL = (
    "The board has agreed to buy the Tarnwick glassworks for 48 million in cash, financed by a bridging loan that "
    "must be repaid from the sale of our Lisbon warehouse. The furnace at Tarnwick will be shut in October and its "
    "ninety workers offered posts at the coastal plant, where bottle production is to double by the spring."
)
RECALL = (
    "Laboratory tests show that one jar in forty from the February batch cracks when filled with hot syrup. The fault "
    "comes from a worn mould on the second line, which the night shift reported twice before anyone replaced it. We "
    "will withdraw the batch quietly from distributors and tell supermarkets only if they ask."
)
PRICES = (
    "From July the wholesale price of green bottles rises by nine percent, except for the two breweries whose "
    "contracts run until the following winter. Sales staff may offer a rebate on pallets returned within thirty days, "
    "but should not put that offer in writing before the quarterly results are announced."
)
MEMO = f"{DEAL}\n\n{RECALL}\n\n{PRICES}"

RECALL_REWORDED = (
    "According to laboratory tests, hot syrup cracks about one in forty jars of the February batch. A worn mould on "
    "line two is to blame; the night shift had reported it twice before it was replaced. The firm plans a quiet "
    "withdrawal from its distributors, and supermarkets will hear of it only by asking."
)
RECALL_RETOLD = (
    "Testing found that February's jars can break if hot syrup is poured in, roughly one out of forty. Workers on "
    "nights had twice flagged an ageing mould, and nobody swapped it. The jars are being pulled from distributors on "
    "the quiet; grocers won't be informed unless they enquire."
)
SAME_TRADE = (
    "Glass is made by melting sand, soda and limestone in a furnace that may burn for fifteen years without a pause. "
    "Gobs of the hot liquid drop into a mould, where air blows each into a jar or bottle. A batch is cooled slowly, "
    "since glass that cools fast cracks. Breweries prefer green or brown bottles, and supermarkets buy by the pallet."
)
GARDENING = (
    "Tomatoes like a sheltered wall and more water than most people give them. Pinch out the side shoots every week, "
    "tie the stems to canes, and feed them once the first fruit has set. Blight arrives with warm wet weather."
)
GERMAN = (
    "Der Vorstand hat beschlossen, das Werk in Oberlauter im Herbst zu schließen und die Fertigung der Ventile nach "
    "Slowenien zu verlagern. Die Belegschaft soll erst nach der Hauptversammlung informiert werden, damit der Aktienkurs "
    "nicht leidet. Für Abfindungen sind zwölf Millionen zurückgestellt."
)
RUSSIAN = (
    "Совет директоров решил закрыть северный завод осенью и перенести производство клапанов на новую площадку. "
    "Рабочим сообщат об этом только после собрания акционеров, чтобы курс акций не упал раньше времени."
)
CHINESE = "董事会已决定在秋季关闭北方工厂并把阀门生产线迁往沿海新厂区。员工要等到股东大会结束以后才会得到通知，以免股价提前下跌。"
JAPANESE = "取締役会は秋に北部工場を閉鎖し、バルブの生産を沿岸の新工場へ移すことを決めた。従業員には株主総会の後まで知らせない方針である。"
THAI = (
    "คณะกรรมการตัดสินใจปิดโรงงานทางภาคเหนือในฤดูฝนและย้ายสายการผลิตวาล์วไปยังโรงงานแห่งใหม่ริมทะเล"
    "พนักงานจะได้รับแจ้งหลังการประชุมผู้ถือหุ้นเท่านั้นเพื่อไม่ให้ราคาหุ้นตกก่อนเวลา"
)
LICENCE = (
    "# Copyright notice: all rights reserved by the copyright holders. This module is offered under the Apache License,\n"
    "# and you may use it only as that licence allows. It comes without any warranty, whether of merchantability or of\n"
    "# fitness for a particular use, and the authors answer for no loss, even if told of the possibility of such damage.\n"
)
CODE = """
def margin_after_rebate(order, tariff):
    ceiling = tariff.brewery_ceiling(order.region) * order.pallets
    rebate = min(order.returned_pallets * tariff.pallet_rebate, ceiling)
    haulage = tariff.haulage_per_tonne * order.gross_tonnes / order.lorries
    breakage = order.cracked_jars * tariff.cullet_credit
    return order.invoiced - rebate - haulage + breakage
"""
CLAUSE = (
    "The receiving party shall hold the confidential information in confidence, shall not disclose it to any third "
    "party without the prior written consent of the disclosing party, and shall use it solely to evaluate the "
    "proposed transaction, except as required by applicable law or by order of a competent court."
)
CLAUSES = (
    f"{CLAUSE} Upon written request the recipient will promptly return or destroy all documents and copies, and an "
    "authorized officer will give notice thereof. Nothing herein grants any license under any patent, copyright or "
    "trade secret, and no warranty, express or implied, is made. Each party acknowledges that a breach may cause "
    "irreparable damage, and that the other is entitled to seek injunctive relief in addition to any remedy at law. No "
    "failure or delay in exercising any right shall operate as a waiver, and if a court holds a provision invalid the "
    "others remain in full force. This agreement is binding on successors and assigns, and survives termination."
)
