fn layout() {
    #{
        title: "Night wheel",
        colors: #{ sky: 0x141a45, horizon: 0x5f6db5, hills: 0x27346e, grass: 0x5fd6c0, soil: 0x3d3a66 },
        map: [
            "...............o..............F.",
            "............................####",
            "..oo...................o.....###",
            ".####.................###.....##",
            "..##.......o.......o...........#",
            "...............o...............#",
            "..............###..............#",
            "......o........#............o..#",
            ".....###...................#####",
            ".......................o......##",
            ".P....................###.....##",
            "#####^^^..............###^^^^^##",
            "#########............###########",
            "#########............###########",
        ],
    }
}

// Four planks go round a wheel.
fn platforms(time) {
    let planks = [];
    for spoke in 0..4 {
        let angle = time * 0.55 + spoke * PI() / 2;
        planks.push(#{ x: 14.25 + 4.6 * cos(angle), y: 11 + 4.6 * sin(angle), width: 2.5 });
    }
    planks
}

// Each coin is worth more than the last.
fn on_coin(taken, total) {
    if taken == total {
        play("flag");
        say("Every coin!");
    }
    taken
}
