"""Made-up texts in many languages. A model wrote and translated them."""

PLAN = [
    "The board has decided to close the factory in Velmora at the end of next year.",
    "About 340 workers will lose their jobs, and the unions have not yet been told.",
    "Production of batteries will move to a new plant near the harbour, where electricity is cheaper.",
]
PAPER = " ".join(
    [
        "This paper sums up the review of our sites that the directors asked for in spring.",
        *PLAN,
        "The land will be sold to a builder of warehouses once the soil has been cleaned.",
        "Nobody outside the steering group may hear of this before the autumn conference.",
    ]
)
PLAN_IN = {
    "de": "Der Vorstand hat beschlossen, die Fabrik in Velmora Ende nächsten Jahres zu schließen. Etwa 340 Arbeiter "
    "werden ihre Stelle verlieren, und die Gewerkschaften wurden noch nicht informiert. Die Herstellung von Batterien "
    "zieht in ein neues Werk am Hafen um, wo der Strom billiger ist.",
    "it": "Il consiglio ha deciso di chiudere la fabbrica di Velmora alla fine del prossimo anno. Circa 340 operai "
    "perderanno il posto di lavoro e i sindacati non sono ancora stati informati. La produzione di batterie sarà "
    "trasferita in un nuovo stabilimento vicino al porto, dove l'elettricità costa meno.",
    "pl": "Zarząd postanowił zamknąć fabrykę w Velmorze pod koniec przyszłego roku. Około 340 pracowników straci "
    "pracę, a związki zawodowe nie zostały jeszcze poinformowane. Produkcja baterii zostanie przeniesiona do nowego "
    "zakładu w pobliżu portu, gdzie prąd jest tańszy.",
    "vi": "Hội đồng quản trị đã quyết định đóng cửa nhà máy ở Velmora vào cuối năm sau. Khoảng 340 công nhân sẽ mất "
    "việc làm, và các công đoàn vẫn chưa được thông báo. Việc sản xuất pin sẽ chuyển đến một nhà máy mới gần cảng, "
    "nơi giá điện rẻ hơn.",
    "uk": "Рада директорів вирішила закрити фабрику у Вельморі наприкінці наступного року. Близько 340 працівників "
    "втратять роботу, а профспілкам про це ще не повідомили. Виробництво батарей перенесуть на новий завод біля "
    "порту, де електроенергія дешевша.",
    "el": "Το διοικητικό συμβούλιο αποφάσισε να κλείσει το εργοστάσιο στη Βελμόρα στο τέλος του επόμενου έτους. "
    "Περίπου 340 εργαζόμενοι θα χάσουν τη δουλειά τους και τα συνδικάτα δεν έχουν ακόμη ενημερωθεί. Η παραγωγή "
    "μπαταριών θα μεταφερθεί σε νέα μονάδα κοντά στο λιμάνι, όπου το ρεύμα είναι φθηνότερο.",
    "he": "הדירקטוריון החליט לסגור את המפעל בוולמורה בסוף השנה הבאה. כ-340 עובדים יאבדו את מקום עבודתם, והאיגודים "
    "עדיין לא קיבלו הודעה. ייצור הסוללות יעבור למפעל חדש ליד הנמל, שם החשמל זול יותר.",
    "ar": "قرر مجلس الإدارة إغلاق المصنع في فيلمورا في نهاية العام المقبل. سيفقد نحو ٣٤٠ عاملاً وظائفهم، ولم يتم "
    "إبلاغ النقابات بعد. وسينتقل إنتاج البطاريات إلى مصنع جديد قرب الميناء حيث الكهرباء أرخص.",
    "hi": "बोर्ड ने अगले साल के अंत में वेलमोरा की फैक्ट्री बंद करने का फैसला किया है। लगभग 340 कर्मचारियों की नौकरी "
    "चली जाएगी, और यूनियनों को अभी तक नहीं बताया गया है। बैटरी का उत्पादन बंदरगाह के पास एक नए संयंत्र में "
    "जाएगा, जहाँ बिजली सस्ती है।",
    "th": "คณะกรรมการได้ตัดสินใจปิดโรงงานในเวลโมราในช่วงปลายปีหน้า คนงานประมาณ 340 คนจะตกงานและสหภาพแรงงานยังไม่ได้รับแจ้ง "
    "การผลิตแบตเตอรี่จะย้ายไปยังโรงงานแห่งใหม่ใกล้ท่าเรือซึ่งค่าไฟฟ้าถูกกว่า",
    "ko": "이사회는 내년 말에 벨모라 공장을 폐쇄하기로 결정했다. 약 340명의 노동자가 일자리를 잃게 되며, 노조에는 아직 "
    "알리지 않았다. 배터리 생산은 전기가 더 저렴한 항구 근처의 새 공장으로 이전될 예정이다.",
    "zh": "董事会已决定在明年年底关闭位于维尔莫拉的工厂。约340名工人将失去工作，而工会尚未得到通知。"
    "电池生产将迁往港口附近的一家新工厂，那里的电价更便宜。",
    "ja": "取締役会は来年末にベルモラの工場を閉鎖することを決定した。約340人の労働者が職を失うが、労働組合にはまだ"
    "知らされていない。電池の生産は、電気がより安い港の近くの新しい工場に移される。",
}
GARDEN_DE = (
    "Im Frühling sollte man die Rosen schneiden, bevor sie austreiben. Tomaten brauchen viel Sonne und dürfen erst "
    "nach dem letzten Frost ins Freie. Wer Schnecken im Beet hat, gießt am besten morgens."
)
INDEPENDENT_REPORT_DE = (
    "In Velmora wächst die Sorge um die Zukunft der Batteriefabrik. Die Gewerkschaft fordert vom Vorstand seit "
    "Monaten eine Garantie für die Arbeitsplätze. Hohe Strompreise machen der ganzen Branche zu schaffen, sagt der "
    "Bürgermeister. Am Samstag wollen die Arbeiter vor dem Hafen demonstrieren."
)
RIVAL_DE = (
    "Der Vorstand hat beschlossen, das Lager in Ostrau im März 2031 zu schließen. Etwa 85 Fahrer werden ihre Stelle "
    "verlieren, und der Betriebsrat hat bereits zugestimmt."
)
# The same as the plan, as a press office would put it.
PRESS_RELEASE = (
    "Our board has resolved to shut the Velmora factory when next year ends. Some 340 workers are to lose their "
    "jobs; unions have yet to be informed. Battery production is moving to a new plant by the harbour, with cheaper "
    "electricity."
)
STANDARD = {
    "cookies": (
        "We use cookies to personalise content and to measure how our pages are used. Details of your visit are also "
        "passed to our partners for advertising and analysis. You may change your choice at any time in the settings.",
        "Wir verwenden Cookies, um Inhalte zu personalisieren und die Nutzung unserer Seiten zu messen. Angaben zu "
        "Ihrem Besuch werden auch an unsere Partner für Werbung und Analyse weitergegeben. Sie können Ihre Auswahl "
        "jederzeit in den Einstellungen ändern.",
    ),
    "disclaimer": (
        "This message from Quillon contains confidential information and is meant only for the person named. If it "
        "has reached you by mistake, tell the sender at once and destroy it. Copying it or passing it on is forbidden.",
        "Ce message de Quillon contient des informations confidentielles et n'est destiné qu'à la personne nommée. "
        "S'il vous est parvenu par erreur, prévenez aussitôt l'expéditeur et détruisez-le. Il est interdit de le "
        "copier ou de le transmettre.",
    ),
    "licence": (
        "Anyone may copy, change and share this program, provided that this notice stays in every copy. The program "
        "comes with no guarantee of any kind. Its authors are not liable for any damage that its use may cause.",
        "Cualquiera puede copiar, modificar y compartir este programa, siempre que este aviso permanezca en cada "
        "copia. El programa se entrega sin garantía de ningún tipo. Sus autores no son responsables de ningún daño "
        "que pueda causar su uso.",
    ),
    "clauses": (
        "Changes to this contract must be made in writing. Should one of its provisions be void, the validity of the "
        "others is not affected. The parties shall treat all information received from each other as confidential.",
        "Änderungen dieses Vertrags bedürfen der Schriftform. Sollte eine seiner Bestimmungen nichtig sein, bleibt "
        "die Gültigkeit der übrigen unberührt. Die Parteien behandeln alle voneinander erhaltenen Informationen "
        "vertraulich.",
    ),
}
PARTIES = (
    "This contract is made between Quillon Power and Tessarak Holdings, who agree to keep its terms confidential.",
    "Dieser Vertrag wird zwischen Quillon Power und Tessarak Holdings geschlossen, die vereinbaren, seine Bedingungen "
    "vertraulich zu behandeln.",
)
