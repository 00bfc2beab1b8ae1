// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

import {MintingVault} from "../src/MintingVault.sol";
import {Vault} from "../src/Vault.sol";

contract VaultTest {
    function check_transfer_never_enriches_the_sender(address to, uint256 amount) public {
        Vault vault = new Vault();
        vault.deposit{value: 1 ether}();
        vault.transfer(to, amount);
        assert(vault.balanceOf(address(this)) <= 1 ether);
    }
}

/// This one fails.
contract MintingVaultTest {
    function check_transfer_never_enriches_the_sender(address to, uint256 amount) public {
        MintingVault vault = new MintingVault();
        vault.deposit{value: 1 ether}();
        vault.transfer(to, amount);
        assert(vault.balanceOf(address(this)) <= 1 ether);
    }
}
