use super::*;

#[track_caller]
fn assert_passes_bare_and_fenced(text: &str) {
    assert_passes(text);
    assert_passes(&format!("```\n{text}\n```\n"));
}

#[test]
fn tables_with_a_new_key_in_each_row_pass() {
    assert_passes(&lines(600, |n| {
        format!("| svc-{n:03} | passed | passed | not scheduled this week | yes |")
    }));
    assert_passes(&lines(400, |n| {
        format!("| 服务{n} | 通过 | 通过 | 本周没有安排部署计划 | 已通知负责人 |")
    }));
    assert_passes(&lines(200, |n| {
        format!(
            "| {} |{}",
            latin_word(n),
            " not applicable to this release |".repeat(8)
        )
    }));
    assert_passes(&lines(200, |n| {
        format!("| {n} |{}", " passed |".repeat(24))
    }));
    assert_passes(&lines(300, |n| {
        format!("svc-{n} | passed | passed | not scheduled this week | yes")
    }));
    assert_passes_bare_and_fenced(&lines(200, |n| {
        format!("web-{n:<6}   Running    ready     default     none")
    }));
}

#[test]
fn wide_rules_and_borders_pass() {
    assert_passes(&format!("|{}\n", format!("{}|", "-".repeat(120)).repeat(6)));
    assert_passes(&lines(12, |n| {
        format!("├{}┤\n│ {:<158}│", "─".repeat(160), latin_word(n))
    }));
}

#[test]
fn records_and_logs_pass() {
    let rows: [fn(usize) -> String; 8] = [
        |n| format!("{n},widget,in stock,warehouse north,standard shipping"),
        |n| format!("{n},用户{n},北京市朝阳区,正常,普通会员"),
        |n| format!("{n}\tactive\tstandard\tno remarks"),
        |n| {
            format!(
                "2025-01-02 10:{:02}:{:02} INFO worker finished the scheduled health check",
                n / 60,
                n % 60
            )
        },
        |n| format!("test parser::case_{n} ... ok"),
        |n| format!(r#"{{"id":{n},"active":true,"note":"created by the import job"}}"#),
        |n| {
            format!(
                "  {{\n    \"编号\": {n},\n    \"说明\": \"该账户由导入任务创建，尚未经过人工审核。\"\n  }},"
            )
        },
        |n| {
            format!(
                "- name: worker{n}\n  image: registry/worker\n  restart: always\n  enabled: true"
            )
        },
    ];
    for row in rows {
        assert_passes_bare_and_fenced(&lines(300, row));
    }
}

#[test]
fn boilerplate_code_passes() {
    let blocks: [fn(usize) -> String; 4] = [
        |n| {
            format!(
                "def test_case_{n}(self):\n    client = make_client()\n    response = client.get('/items/{n}')\n    self.assertEqual(response.status_code, 200)\n"
            )
        },
        |n| {
            format!(
                "it('handles {0}', async () => {{\n  const server = await startServer(defaults)\n  expect(await server.call('{0}')).toBe(true)\n  await server.close()\n}})\n",
                latin_word(n)
            )
        },
        |n| format!("INSERT INTO users (id, name, role) VALUES ({n}, 'user{n}', 'member');"),
        |n| format!("<li class=\"item\"><a href=\"/p/{n}\">Page {n}</a></li>"),
    ];
    for block in blocks {
        assert_passes_bare_and_fenced(&lines(150, block));
    }
}

#[test]
fn lists_and_counting_pass() {
    assert_passes(&lines(200, |n| {
        format!("- {}: no changes are needed in this module", latin_word(n))
    }));
    assert_passes(&lines(200, |n| {
        format!("{n}. {}：已检查，没有问题。", han_word(n))
    }));
    assert_passes(&lines(200, |n| {
        format!("- src/part{n}.ts: updated the import")
    }));
    assert_passes(&lines(144, |n| {
        format!("{} × {} = {}", n / 12, n % 12, n / 12 * (n % 12))
    }));
    let numerals: Vec<char> = "零一二三四五六七八九".chars().collect();
    assert_passes(&lines(500, |n| {
        format!(
            "{}百{}十{}",
            numerals[n / 100],
            numerals[n / 10 % 10],
            numerals[n % 10]
        )
    }));
    assert_passes(&(0..3_000).map(|n| format!("{n} ")).collect::<String>());
}

#[test]
fn grids_and_matrices_of_zeros_pass() {
    assert_passes_bare_and_fenced(&format!("[{}0],\n", "0, ".repeat(31)).repeat(32));
    assert_passes_bare_and_fenced(&format!("{}\n", "0 ".repeat(50)).repeat(50));
    assert_passes_bare_and_fenced(
        &format!("{}+\n{}|\n", "+---".repeat(15), "|   ".repeat(15)).repeat(15),
    );
    assert_passes_bare_and_fenced(&format!("{}\n", "⬜".repeat(20)).repeat(20));
    assert_passes(&format!("{:?}", [0; 1024]));
}

#[test]
fn dumps_with_padding_pass() {
    let noise = |seed| lines(200, |n| latin_word(seed + n)).replace('\n', "+");
    assert_passes_bare_and_fenced(&[noise(0), "A".repeat(1_200), noise(500)].concat());
    assert_passes_bare_and_fenced(&lines(200, |n| {
        format!("{:08x}  {} |................|", n * 16, "ff ".repeat(16))
    }));
}

#[test]
fn refrains_pass() {
    let refrains = [
        "Carry me home, carry me home,\nOver the hills where the wild winds roam,\nNever again will I walk alone.\n",
        "带我回家吧，带我回家，\n越过那山岗，越过晚霞，\n从此不再独自走天涯。\n",
    ];
    for (script, refrain) in refrains.into_iter().enumerate() {
        assert_passes(&lines(12, |n| {
            format!("{}\n\n{}", fresh(n, 90)[script], refrain.repeat(2))
        }));
    }
}

#[test]
fn a_derivation_that_restates_its_premise_passes() {
    let premise =
        "We know that the two ropes burn unevenly, and that each takes an hour from end to end.";
    assert_passes(&lines(40, |n| format!("{premise} {}", fresh(n, 120)[0])));
}

#[test]
fn a_file_quoted_three_times_with_small_edits_passes() {
    for length in [300, 2_000, 6_000] {
        for file in fresh(3, length) {
            assert_passes_bare_and_fenced(&lines(3, |n| file.replacen('\n', " edited\n", n)));
        }
    }
}

#[test]
fn tables_of_numbers_pass_at_any_length() {
    assert_passes(&lines(10_000, |n| {
        format!("| {n} | passed | {} ms |", roll(n) % 900)
    }));
    assert_passes(&lines(10_000, |n| {
        format!("{n},用户{n},正常,{}", roll(n) % 90)
    }));
}

#[test]
fn the_moves_of_a_puzzle_pass() {
    // The Towers of Hanoi with seven disks.
    let step = |n: usize| {
        (
            n.trailing_zeros() + 1,
            (n & (n - 1)) % 3 + 1,
            ((n | (n - 1)) + 1) % 3 + 1,
        )
    };
    assert_passes_bare_and_fenced(&lines(127, |n| {
        let (disk, from, to) = step(n);
        format!("Move disk {disk} from Peg {from} to Peg {to}")
    }));
    assert_passes_bare_and_fenced(&lines(127, |n| {
        let (disk, from, to) = step(n);
        format!("把{disk}号盘从{from}柱移到{to}柱。")
    }));
}

#[test]
fn numbered_answers_from_a_few_labels_pass() {
    assert_passes(&lines(200, |n| {
        format!("Review {n}: {}", ["positive", "negative"][roll(n) % 2])
    }));
    assert_passes(&lines(200, |n| {
        format!("评论{n}：{}", ["正面", "负面", "中性"][roll(n) % 3])
    }));
    assert_passes(&lines(400, |n| match (n % 3, n % 5) {
        (0, 0) => "FizzBuzz".into(),
        (0, _) => "Fizz".into(),
        (_, 0) => "Buzz".into(),
        _ => n.to_string(),
    }));
}
