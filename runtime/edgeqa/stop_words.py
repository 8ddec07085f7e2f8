"""Words too common to search for, by language, in lower case and without accents."""

_WORDS = {
    "english": """a about above after again against all also am an and any are as at be because been before
        being below between both but by can could did do does doing down during each few for from further had
        has have having he her here hers herself him himself his how i if in into is it its itself just many
        me more most much my myself no nor not of off on once only or other our ours ourselves out over own s
        same she should so some such t than that the their theirs them themselves then there these they this
        those through to too under until up very was we were what when where which while who whom whose why
        will with would you your yours yourself yourselves""",
    "german": """aber alle als am an auch auf aus bei bin bis da das dass dem den der des die dies diese
        diesem diesen dieser dieses doch du durch ein eine einem einen einer eines er es fur gibt hat hatte
        haben ich ihr ihre im in ist kann man mit nach nicht noch nur ob oder sein seine sich sie sind so uber
        um und unter viel viele vom von vor wann war waren warum was welche welchem welchen welcher welches
        wem wen wenn wer werden wie wir wird wo wurde wurden zu zum zur""",
    "spanish": """a al algo como con cual cuales cuando cuanta cuantas cuanto cuantos de del desde donde el
        ella ellas ellos en entre era eran es esa ese eso esta estan este esto fue fueron ha han hay la las le
        les lo los mas me mi muy ni no nos o para pero por porque que quien quienes se ser si sin sobre son su
        sus tambien te tu un una unas uno unos y ya yo""",
    "french": """a au aux avec c ce ces cet cette combien comment d dans de des du elle elles en est et etait
        ete etre il ils j je l la le les leur leurs lui m mais me n ne nous on ont ou par pas plus pour
        pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses son sont sur t tu un une vous y""",
    "italian": """a ad agli ai al alla alle che chi ci come con cosa d da dai dal dalla degli dei del dell
        della delle di dove e ed era fu gli ha hanno i il in io l la le lo ma mi ne nei nel nella non o per
        perche piu qual quale quali quando quanti quanto se si sono su sua sul sulla suo tra un una uno""",
    "portuguese": """a ao aos as com como da das de do dos e ela elas ele eles em entre era essa esse esta
        este eu foi foram ha isso mais mas me na nao nas no nos o onde os ou para pela pelo por porque quais
        qual quando quanto quantos que quem sao se sem ser seu sua tem um uma""",
    "dutch": """aan al als bij dan dat de deze die dit door een en er had heeft het hij hoe hoeveel hun ik in
        is je kan maar met naar niet nog of om ook op over te tot uit van voor waar waarom wanneer waren was
        wat we welk welke werd wie wordt ze zich zij zijn zo""",
    "russian": """а без бы был была были было быть в во вы где да для до его ее если есть же за зачем и из или
        им их к как какая какие какое какои ко когда кто ли мы на не нет ни но о об он она они оно от по под
        почему при с сколько со так то ты у уже чем что это этот я""",
}


def stop_words(language: str) -> frozenset[str]:
    """Empty for a language without a list: there, rarity alone weighs the words."""
    return frozenset(_WORDS.get(language, "").split())
