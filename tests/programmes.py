"""Two invented parties, which say opposite things on five subjects in three languages."""

from datetime import date, timedelta
from itertools import combinations

import polars as pl

FURTHER = ["economic", "cultural", "immigration", "environment", "eu"]

LEFT = {
    "en": [
        "The rich must pay higher taxes, and the state must raise the minimum wage for workers.",
        "We demand equal rights for women and for gay and lesbian couples.",
        "We welcome refugees, and want safe routes to asylum and easier naturalisation.",
        "The climate crisis demands strict limits on pollution and the protection of nature.",
        "We want an ever closer European Union with a stronger European Parliament.",
    ],
    "es": [
        "Los ricos deben pagar más impuestos, y el Estado debe subir el salario mínimo.",
        "Exigimos la igualdad de derechos para las mujeres y para las parejas homosexuales.",
        "Acogeremos a los refugiados y abriremos vías seguras para pedir asilo.",
        "La crisis climática exige límites estrictos a la contaminación y proteger la naturaleza.",
        "Queremos una Unión Europea federal, más unida y con un Parlamento más fuerte.",
    ],
    "de": [
        "Reiche müssen mehr Steuern zahlen, und der Staat muss für höhere Löhne sorgen.",
        "Wir fordern gleiche Rechte für Frauen und für schwule und lesbische Paare.",
        "Wir heißen Geflüchtete willkommen und wollen sichere Wege zum Asyl.",
        "Die Klimakrise verlangt strenge Auflagen und mehr Schutz für die Natur.",
        "Wir wollen ein vereintes Europa und ein stärkeres Europäisches Parlament.",
    ],
}
RIGHT = {
    "en": [
        "We will cut taxes on business, privatise state firms and trust the free market.",
        "We defend the traditional family, our Christian heritage and law and order.",
        "We will close the borders, deport illegal immigrants and end mass immigration.",
        "We will keep coal and cheap fuel, and scrap the green rules that strangle industry.",
        "We will take back our sovereignty from Brussels and leave the European Union.",
    ],
    "es": [
        "Vamos a bajar los impuestos a las empresas, privatizar y confiar en el libre mercado.",
        "Defendemos la familia tradicional, nuestras raíces cristianas y la ley y el orden.",
        "Cerraremos las fronteras y expulsaremos a todos los inmigrantes ilegales.",
        "Mantendremos el carbón y derogaremos las normas verdes que asfixian a la industria.",
        "Recuperaremos nuestra soberanía frente a Bruselas y saldremos de la Unión Europea.",
    ],
    "de": [
        "Die Steuern für Unternehmen müssen sinken, denn wir vertrauen auf den freien Markt.",
        "Wir verteidigen die traditionelle Familie, unser christliches Erbe und Recht und Ordnung.",
        "Wir wollen die Grenzen schließen und illegale Einwanderer sofort abschieben.",
        "Wir halten an der Kohle fest und streichen die grünen Auflagen für die Industrie.",
        "Wir holen uns die Souveränität aus Brüssel zurück und wollen aus der EU austreten.",
    ],
}


def speeches(*languages):
    """Ten for each party and language, each on two of the subjects, by five speakers."""
    rows = [
        (party, f"{party} {at % 5}", date(2024, 1, 1) + timedelta(days=9 * at), " ".join(pair))
        for party, said in (("Reds", LEFT), ("Blues", RIGHT))
        for language in languages
        for at, pair in enumerate(combinations(said[language], 2))
    ]
    return pl.DataFrame(rows, ["party", "speaker", "date", "text"], orient="row")
