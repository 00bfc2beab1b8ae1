//! `verify` against ESBMC.

pub fn run() -> anyhow::Result<()> {
    anyhow::bail!("the comparison with ESBMC is not written yet")
}
