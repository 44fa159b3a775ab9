//! `--gpu`.

use crate::run;

#[test]
fn the_flag_is_only_for_counts() {
    run("queens 14 --gpu").expect_failure(2, "--count");
    run("queens 14 --count --gpu --split 2 --into parts").expect_failure(2, "cannot be used with");
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_without_the_feature_refuses() {
    run("queens 14 --count --gpu").fails(2, "--features gpu");
}

#[cfg(all(feature = "gpu", target_os = "linux"))]
#[test]
fn a_system_without_an_adapter_refuses() {
    // Linux has no driver for Metal.
    let child = crate::create_command("queens 14 --count --gpu").env("WGPU_BACKEND", "metal").spawn().unwrap();
    crate::wait_for_exit(child).expect_failure(2, "no GPU was found");
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs Vulkan"]
fn counts_and_jobs_run_on_a_gpu() {
    use crate::jobs::run_in;

    assert_eq!(run("queens 14 --count --unique --gpu").out, "45752\n");
    let small = run("queens 8 --count --gpu");
    assert!(small.out == "92\n" && small.err.contains("counted on the CPU"), "{small:?}");

    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("board"), format!(".Q{}\n", ".".repeat(12)) + &"..............\n".repeat(13))
        .unwrap();
    let count_board = |options| run_in(&directory, &format!("queens --board board --count {options}")).out;
    assert_eq!([count_board("--gpu"), count_board("")], ["16488\n"; 2]);

    run_in(&directory, "queens 13 --count --split 2 --into parts").expect_success();
    for arguments in ["run parts/0.json --gpu", "run parts/1.json"] {
        assert_eq!(run_in(&directory, arguments).status, 0);
    }
    assert_eq!(run_in(&directory, "merge parts").expect_success(), "73712\n");
}
