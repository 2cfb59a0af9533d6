fn layout() {
    #{
        title: "Sunset ferry",
        colors: #{ sky: 0x6a5acd, horizon: 0xffc48a, hills: 0x8a4f7d, grass: 0xe9b44c, soil: 0x6b3f4f },
        map: [
            "..F.............................",
            "#####.........o.o.o.............",
            "####.....................o......",
            "##......................####....",
            "#...............................",
            "#.............................o.",
            "#............................###",
            "#.............................##",
            "...........o..o..o.......o......",
            "........................###.....",
            ".P..o.................^####^^.o.",
            "#######.............############",
            "#######.............############",
            "#######.............############",
        ],
    }
}

// Gives the moving platforms at some seconds into the level, in tiles from the top left corner.
fn platforms(time) {
    time *= setting("ferry_speed");
    [
        #{ x: 12 - 4.5 * cos(time * 0.9), y: 15, width: 3 },
        #{ x: 13 + 7 * cos(time * 0.6), y: 7, width: 3 },
    ]
}

fn on_coin(taken, total) {
    setting("coin_value")
}
