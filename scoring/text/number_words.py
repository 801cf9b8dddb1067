"""The words with which numbers, amounts and dates are written in the main languages, in lower case."""


def _counted(first: int, step: int, *languages: str) -> dict[str, int]:
    """Each language lists its words in order. A dash stands for one that is also a common word somewhere."""
    return {
        word: first + step * place
        for words in languages
        for place, spellings in enumerate(words.split())
        for word in spellings.split("/")
        if word != "-"
    }


NUMBER_WORDS = _counted(
    2,
    1,
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen""",
    "zwei drei vier fünf sechs sieben acht neun zehn - zwölf",
    "deux trois quatre cinq six - huit neuf dix onze douze",
    "- tres cuatro cinco seis siete ocho nueve diez - doce",
) | _counted(
    20,
    10,
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
    "vingt trente quarante cinquante soixante",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
)

SCALES = {
    word: scale
    for scale, words in {
        1e3: "k thousand tausend tsd mille mil mila duizend tys тыс тысяч тысячи 千",
        1e4: "万 萬 만",
        1e5: "lakh",
        1e6: """m mm mn mln million millions mio millionen millón millones milione milioni milhão milhões miljoen
            miljoner milionów milyon млн миллион миллиона миллионов مليون 百万""",
        1e7: "crore 千万",
        1e8: "亿 億 억",
        1e9: """b bn bln billion billions mrd md mds milliarde milliarden milliard milliards miliardo miliardi bilhão
            bilhões miljard miljarder mld milyar млрд миллиард миллиарда миллиардов مليار""",
        1e12: "tn trn trillion billionen billones трлн 兆 万亿",
    }.items()
    for word in words.split()
} | {"mil millones": 1e9}

CURRENCIES = {
    word: sign
    for sign, words in {
        "$": "$ us$ usd dollar dollars dlrs dólares dollari долларов доллара 美元 ドル دولار",
        "€": "€ eur euro euros евро 欧元 ユーロ يورو",
        "£": "£ gbp stg pound pounds pfund livres libras sterline фунтов 英镑 ポンド",
        "¥": "¥ jpy yen cny rmb yuan 円 元",
        "₹": "₹ inr rs rupees",
        "₽": "₽ rub roubles rubles руб рублей",
        "₣": "chf francs franken",
    }.items()
    for word in words.split()
}
SUBUNITS = dict.fromkeys(("cent", "cents", "cts", "pence", "p"), 0.01)
PERCENT = dict.fromkeys(
    ("%", "％", "percent", "per cent", "pct", "pc", "prozent", "pour cent", "por ciento", "per cento", "procent"), 1.0
) | dict.fromkeys(("basis points", "basis point", "bps"), 0.01)

MONTHS = _counted(
    1,
    1,
    "january february march april may june july august september october november december",
    "jan feb mar apr - jun jul aug sep/sept oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
