// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// FAULTY: a gift raises the price of a share, and a later deposit is rounded down to no share at all.
contract ShareVault {
    mapping(address => uint256) public sharesOf;
    uint256 public totalShares;

    receive() external payable {}

    function deposit() external payable {
        require(msg.value > 0);
        uint256 assets = address(this).balance - msg.value;
        uint256 minted = totalShares == 0 ? msg.value : msg.value * totalShares / assets;
        sharesOf[msg.sender] += minted;
        totalShares += minted;
    }

    function redeem(uint256 shares) external {
        require(shares > 0 && sharesOf[msg.sender] >= shares);
        uint256 owed = shares * address(this).balance / totalShares;
        sharesOf[msg.sender] -= shares;
        totalShares -= shares;
        (bool paid,) = msg.sender.call{value: owed}("");
        require(paid);
    }
}
